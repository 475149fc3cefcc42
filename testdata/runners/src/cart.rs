#![cfg(test)]

#[test]
fn adds_up() {}

#[test]
fn low_stock() {
    panic!("no stock");
}

#[test]
#[should_panic]
fn must_abort() {
    panic!("no stock");
}

#[test]
fn null_price() {
    unsafe { std::ptr::write_volatile(8 as *mut i32, 0) }
}
