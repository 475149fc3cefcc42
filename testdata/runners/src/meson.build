project('cart')
call = find_program('call')
foreach name : ['adds_up', 'low_stock', 'null_price']
  test(name, call, args: name)
endforeach
test('must_abort', call, args: 'low_stock', should_fail: true)
