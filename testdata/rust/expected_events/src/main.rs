use std::collections::HashMap;
use std::fmt;

#[derive(Clone, Copy)]
enum Unit {
    Piece,
    Kilo = 4,
}

enum Shape {
    Dot,
    Line(u32),
    Rect { w: i16, h: i16 },
}

struct Item {
    name: String,
    unit: Unit,
}

impl Item {
    fn price(&self, count: u8) -> f32 { //? function: (Item{name="tea", unit=Unit.Kilo=4}, 2) = 3.0
        if self.name == "tea" && count > 1 { //? branch self.name == "tea": 1 true, 0 false; branch count > 1: 1 true, 0 false
            return 3.0; //? hits: 1
        }
        f32::from(self.unit as u8) //? hits: 0
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&label(self))
    }
}

fn label(item: &Item) -> String { //? callers: shop::Item::fmt
    item.name.to_uppercase()
}

fn area(shape: &Shape) -> Option<i32> {
//? function: (Shape.Dot=null) = null, (Shape.Line=tuple[7]) = 0, (Shape.Rect=Rect{w=2, h=-3}) = -6
    match shape { //? branch shape is Dot: 1 true, 0 false; branch shape is Rect: 1 true, 0 false
        Shape::Dot => None,
        Shape::Line(n) => Some(*n as i32 * 0),
        Shape::Rect { w, h } => Some(i32::from(w * h)),
    }
}

fn parse(text: &str) -> Result<u64, String> { //? function: ("12") = Result.Ok=tuple[12], ("né") = Result.Err=tuple["né"]
    text.parse().map_err(|_| text.to_owned())
}

fn count(text: &str, wanted: char) -> usize { //? function: ("", "a") = 0, ("aba", "a") = 2
    let mut found = 0;
    for letter in text.chars() { //? loop: 1 never, 0 once, 1 more; local letter: "a", "b", "a"
        if letter == wanted { //? branch letter == wanted: 2 true, 1 false; uses: letter, wanted
            found += 1; //? local: 1, 2
        }
    }
    found
}

fn mean(items: &[i64], fallback: Option<&str>) -> (i64, bool) {
//? function: (slice[4, 8], null) = tuple{0=6, 1=true}, (slice[], "none") = tuple{0=4, 1=false}
    if let Some(text) = fallback { //? branch fallback is Some: 1 true, 1 false
        return (text.len() as i64, false);
    }
    if let Some(last) = items.last() { //? branch let Some(last) = items.last(): 1 true, 0 false
        assert!(*last > 0);
    }
    let mut at = 0;
    while at < items.len() && items[at] > 0 { //? loop: 0 never, 0 once, 1 more; branch items[at] > 0: 2 true, 0 false
        at += 1;
    }
    let sum: i64 = items.iter().sum();
    (sum / at as i64, true) //? division sum / at: 6
}

fn owned(_: Vec<String>, _: Box<u128>, _: &[u8], _: [bool; 2], _: &HashMap<u8, u8>) {}
//? function: (Vec["a"], big 340282366920938463463374607431768211455, b"hi", array[true, false], HashMap[+1]) = null

fn refuse(n: u8) { //? function: (3) raised panic{message="no 3"}
    let words = vec![n, n]; //? local: b"\x03\x03"
    panic!("no {}", words[0]);
}

fn weight(unit: Option<Unit>, _: (u8, u8), _: &dyn fmt::Debug) -> u8 {
//? function: (Unit.Piece=0, tuple{0=247, 1=247}, dyn{}) = 1
    match unit { //? branch unit is None: 0 true, 1 false; branch unit is Some(Piece): 1 true, 0 false
        Some(Unit::Piece) => 1,
        Some(Unit::Kilo) => 2,
        None => 0,
    }
}

fn give_up(n: u8) { //? function: (1) raised panic{message="the end"}
    assert!(n == 0, "the end");
}

fn main() {
    let item = Item { name: "tea".into(), unit: Unit::Kilo };
    println!("{item} {} {}", item.price(2), Unit::Piece as u8);
    for shape in [Shape::Dot, Shape::Line(7), Shape::Rect { w: 2, h: -3 }] {
        println!("{:?}", area(&shape));
    }
    println!("{:?} {:?}", parse("12"), parse("né"));
    println!("{} {}", count("", 'a'), count("aba", 'a'));
    println!("{:?} {:?}", mean(&[4, 8], None), mean(&[], Some("none")));
    owned(vec!["a".into()], u128::MAX.into(), b"hi", [true, false], &[(1, 2)].into());
    std::panic::set_hook(Box::new(|_| ()));
    println!("{} {}", std::panic::catch_unwind(|| refuse(3)).is_err(), cfg!(debug_assertions));
    give_up(weight(Some(Unit::Piece), (247, 247), &1));
}
