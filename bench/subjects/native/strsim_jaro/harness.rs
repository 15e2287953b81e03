//! Prints a measure for each line, which holds the measure's name and two strings between tabs.

use std::{env, fs};

fn compare(measure: &str, a: &str, b: &str) -> Option<f64> {
    Some(match measure {
        "jaro" => strsim::jaro(a, b),
        "jaro_winkler" => strsim::jaro_winkler(a, b),
        "sorensen_dice" => strsim::sorensen_dice(a, b),
        "normalized_levenshtein" => strsim::normalized_levenshtein(a, b),
        "levenshtein" => strsim::levenshtein(a, b) as f64,
        "damerau_levenshtein" => strsim::damerau_levenshtein(a, b) as f64,
        "osa" => strsim::osa_distance(a, b) as f64,
        "hamming" => strsim::hamming(a, b).ok()? as f64,
        _ => panic!("no measure is named {measure}"),
    })
}

fn main() {
    let path = env::args().nth(1).expect("usage: harness PAIRS");
    for line in fs::read_to_string(path).expect("the input should be text").lines() {
        let fields: Vec<&str> = line.split('\t').collect();
        match compare(fields[0], fields[1], fields[2]) {
            // The releases round the last bit differently.
            Some(result) => println!("{result:.9}"),
            None => println!("undefined"),
        }
    }
}
