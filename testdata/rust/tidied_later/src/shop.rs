fn rebate(qty: i32, price: i32) -> i32 {
    qty.min(50) - price / 100
}

pub fn total(qty: i32) -> i32 {
    assert!(qty > 0);
    let mut price = qty * 3;
    if qty > 10 {
        price -= rebate(qty, price);
    }
    price
}
