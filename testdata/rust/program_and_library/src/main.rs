fn main() {
    println!("{}", shop::total(11));
}

#[cfg(test)]
mod tests {
    #[test]
    fn small() {
        shop::total(3);
    }

    #[test]
    fn only_here() {
        shop::total(4);
    }
}
