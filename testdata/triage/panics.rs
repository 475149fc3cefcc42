fn price(found: Option<i32>) -> i32 {
    found.unwrap()
}

fn main() {
    price(None);
}
