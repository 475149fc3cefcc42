echo 1..4
./call adds_up 'ok 1 - adds_up'
./call low_stock || echo 'not ok 2 - low_stock'
./call low_stock || echo 'ok 3 - must_abort'
./call null_price || echo 'not ok 4 - null_price'
