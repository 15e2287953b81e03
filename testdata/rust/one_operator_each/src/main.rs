fn op_add(a: i32, b: i32) -> i32 {
    a + b
}

fn op_remainder(a: i32, b: i32) -> i32 {
    a % b
}

fn op_bits(a: i32, b: i32) -> i32 {
    a & b
}

fn op_assign(mut a: i32, b: i32) -> i32 {
    a -= b;
    a
}

fn op_less(a: i32, b: i32) -> i32 {
    i32::from(a < b)
}

fn op_both(a: i32, b: i32) -> i32 {
    if a > 4 && b > 4 {
        return 1; // both
    }
    0 // not both
}

fn op_either(a: i32, b: i32) -> i32 {
    i32::from(a > 4 || b > 4)
}

fn op_flag(a: i32, _: i32) -> i32 {
    if is_odd(a) {
        return 1;
    }
    0
}

fn is_odd(a: i32) -> bool {
    a % 2 == 1
}

fn main() {
    for f in [op_add, op_remainder, op_bits, op_assign, op_less, op_both, op_either, op_flag] {
        println!("{} {} {} {}", f(6, 3), f(3, 3), f(2, 5), f(7, 6));
    }
}
