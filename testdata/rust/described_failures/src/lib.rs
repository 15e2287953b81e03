use std::fmt;

#[derive(PartialEq)]
pub struct Parcel(pub i32);

pub fn size(n: i32) -> i32 {
    n
}

impl fmt::Debug for Parcel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", size(self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compares() {
        assert_eq!(Parcel(1), Parcel(2));
    }

    #[test]
    fn unwraps() {
        std::hint::black_box(Err::<(), _>(Parcel(1))).unwrap();
    }

    #[test]
    fn gives_an_error() -> Result<(), Parcel> {
        Err(Parcel(1))
    }

    #[test]
    fn shows_it_itself() {
        assert!(std::panic::catch_unwind(compares).is_err());
        assert_eq!(format!("{:?}", Parcel(5)), "5");
    }
}
