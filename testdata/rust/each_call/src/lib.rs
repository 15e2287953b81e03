use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::future::Future;
use std::io::Write;
use std::rc::Rc;
use std::task::{Context, Waker};

#[derive(Default)]
pub struct Cart {
    pub prices: HashMap<String, u32>,
    pub note: Option<String>,
}

impl Cart {
    pub fn add(&mut self, name: String, price: u32) -> Result<usize, String> {
        assert!(price < 100, "{name} is too dear");
        self.prices.insert(name, price);
        Ok(self.prices.len())
    }
}

pub struct Stock {
    pub sizes: BTreeMap<u8, char>,
    pub tags: HashSet<i32>,
    pub queue: VecDeque<u16>,
    pub owner: Rc<String>,
    pub town: Rc<str>,
}

pub fn sort(values: &mut [i32], stock: &Stock) -> (usize, bool) {
    values.sort();
    (stock.sizes.len(), true)
}

pub fn show(name: &str, price: f64) {
    print!("{name:>5}: ");
    println!("{price:.2}");
    println!("thanks");
    writeln!(std::io::stdout(), "{}", name.len()).unwrap();
    eprint!("shown {name}");
}

pub async fn fetch(id: u32) -> u32 {
    id
}

#[test]
fn adds() {
    let mut cart = Cart::default();
    cart.prices.insert("tea".into(), 1);
    cart.add("gin".into(), 9).unwrap();
    show("tea", 1.5);
    assert!(std::pin::pin!(fetch(1)).poll(&mut Context::from_waker(Waker::noop())).is_ready());
}

#[test]
#[should_panic]
fn refuses() {
    Cart::default().add("car".into(), 900).unwrap();
}

#[test]
fn sorts() {
    let mut queue = VecDeque::from([2, 3]);
    queue.push_front(1);
    let sizes = (0..20).zip('a'..).collect();
    let (owner, town) = (Rc::new("Ada".into()), "Bath".into());
    sort(&mut [3, 1, 2], &Stock { sizes, tags: [10, 9, -1].into(), queue, owner, town });
}
