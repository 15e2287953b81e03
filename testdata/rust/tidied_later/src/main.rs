mod shop;

fn main() {
    let line = std::io::stdin().lines().next().unwrap().unwrap();
    println!("{}", shop::total(line.parse().unwrap()));
}
