//! Options whose value is a share.

/// Reads `5%` or `0.05`.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let share = share_or_all(text).ok().filter(|&it| it < 1.0);
    share.ok_or("give a share between none and all, as in 5% or 0.05")
}

pub fn share_or_all(text: &str) -> Result<f64, &'static str> {
    let share = runsayer_files::text::parse_share(text);
    share.filter(|&it| it > 0.0 && it <= 1.0).ok_or("give a share of up to 100%, as in 5% or 0.05")
}
