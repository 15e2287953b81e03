mod prices;

fn main() {
    let line = std::io::stdin().lines().next().unwrap().unwrap();
    println!("{}", prices::amount(line.parse().unwrap()));
}
