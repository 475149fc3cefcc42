trait Priced {
    fn price(&self);
}

impl Priced for String {
    fn price(&self) {
        panic!("no price");
    }
}

// A panic cannot leave this, so the runtime adds one of its own.
extern "C" fn callback() {
    String::new().price();
}

fn main() {
    callback();
}
