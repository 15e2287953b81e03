//! The page that `report` writes and `review --web` serves.
//!
//! Its data is read only by the script in `page/`. What there may be very many of is an array.

mod confidence;
mod findings;
pub mod html;
mod list;
pub mod report;
pub mod review;
mod run;
