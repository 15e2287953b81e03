pub fn total(count: i32) -> i32 {
    count * if count > 10 { 9 } else { 10 }
}

#[cfg(test)]
mod tests {
    #[test]
    fn small() {
        super::total(1);
    }

    #[test]
    fn r#match() {
        super::total(2);
    }
}
