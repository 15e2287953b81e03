//! What an order costs.

pub fn amount(pieces: i32) -> i32 {
    assert!(pieces > 0);
    let mut due = pieces
        * 3;
    if pieces > 10 { due -= discount(pieces, due); } // A bulk order.
    due
}

fn discount(count: i32, cost: i32) -> i32 { count.min(50) - cost / 100 }
