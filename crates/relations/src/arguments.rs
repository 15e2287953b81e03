//! Draws source inputs for a function that the known relations fit.

use fastrand::Rng;

use crate::domain::Texture;
use crate::{Domain, Element, Family, Form, Shape, Value};

const LARGEST_ELEMENT: f64 = 100.0;

pub(crate) struct Arguments {
    pub family: Family,
    pub domains: Vec<Domain>,
    roles: Vec<Role>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// What a relation transforms.
    Data,
    /// An index or a count, or a list of them, which the data's size bounds.
    Position,
    Other,
}

impl Arguments {
    /// With `shares`, lone numbers lie between 0 and 1, as a quantile's does. None if no form is
    /// a sequence or matrix of numbers, or one is text.
    pub fn new(forms: &[Form], size: usize, shares: bool) -> Option<Self> {
        let family =
            Family::of(forms).filter(|_| forms.iter().all(|it| it.element != Element::Text))?;
        let (rank, longest) = match family {
            Family::Sequence => (1, size),
            Family::Matrix => (2, size.div_ceil(2)),
        };
        let describe = |form: &Form| {
            let (role, range) = match form.element {
                Element::Boolean => (Role::Other, 0.0..=1.0),
                _ if form.rank == rank => (Role::Data, 1.0..=LARGEST_ELEMENT),
                Element::Integer => (Role::Position, 0.0..=longest as f64),
                _ if shares && form.rank == 0 => (Role::Other, 0.01..=0.99),
                _ => (Role::Other, 1.0..=LARGEST_ELEMENT),
            };
            let shape =
                [Shape::Scalar, Shape::Sequence, Shape::Matrix][usize::from(form.rank.min(2))];
            let is_integer = form.element != Element::Number;
            (role, Domain { shape, is_integer, range, lengths: 1..=longest })
        };
        let (roles, domains) = forms.iter().map(describe).unzip();
        Some(Self { family, domains, roles })
    }

    pub fn draw(&self, random: &mut Rng) -> Vec<Value> {
        let texture = match (Texture::draw(random), self.family) {
            // Ties make singular matrices, whose inverse is all rounding error.
            (Texture::Ties, Family::Matrix) => Texture::Whole,
            (texture, _) => texture,
        };
        let mut length = || self.domains[0].length(random.f64());
        let (rows, columns) = (length(), length());
        let columns = if self.family == Family::Sequence || random.bool() { rows } else { columns };
        let first_data = self.roles.iter().position(|&role| role == Role::Data);
        let draw = |(at, (domain, role)): (usize, (&Domain, &Role))| {
            // The other arguments must fit the first, but only the function knows how.
            let (same, other) =
                ([rows, columns], [[columns, rows], [1, columns], [rows, 1], [columns, 1]]);
            let lengths = match (Some(at) == first_data, self.family, domain.shape) {
                (true, ..) | (_, Family::Sequence, _) => same,
                (.., Shape::Sequence) => [same[random.usize(..2)], 1],
                _ => *other.get(random.usize(..8)).unwrap_or(&same),
            };
            if *role != Role::Position {
                return domain.draw(lengths, texture, random);
            }
            let most = rows.max(columns) - usize::from(domain.shape != Shape::Scalar);
            let bounded = Domain { range: 0.0..=most as f64, ..domain.clone() };
            bounded.draw([random.usize(1..=lengths[0]), 1], Texture::Decimals, random)
        };
        self.domains.iter().zip(&self.roles).enumerate().map(draw).collect()
    }

    /// Which of them a relation transforms: those that have the shape of the first that is data.
    pub fn is_data(&self, inputs: &[Value]) -> Vec<bool> {
        let shapes = inputs.iter().zip(&self.roles);
        let shapes =
            shapes.map(|(it, &role)| (role == Role::Data).then(|| (it.items().len(), it.width())));
        let first = shapes.clone().flatten().next();
        shapes.map(|shape| shape == first).collect()
    }
}
