//! What an oracle holds: all that it takes to judge and explain without the store it came from.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_learn::{
    DecisionTree, FactDescription, FactFamily, FactId, FactSentence, Literal, UserFact,
};
use runsayer_trace::{Capture, FunctionRef, SiteKind, Units};

use crate::outline::{Outline, Pin};
use crate::{BadOracle, Calibration, NeuralModel, NoveltyModel, RuleModel, TrainingRecord};

#[derive(Clone, Debug, PartialEq)]
pub struct Oracle {
    capture: Capture,
    files: BTreeSet<String>,
    facts: BTreeMap<FactId, FactDescription>,
    user_facts: Vec<UserFact>,
    model: Model,
    outline: Outline,
    pub calibration: Calibration,
    training: Option<TrainingRecord>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Model {
    Rules(RuleModel),
    Tree(DecisionTree),
    Novelty(NoveltyModel),
    Neural(Box<NeuralModel>),
}

impl Model {
    /// The name of the learner that makes this kind.
    pub fn learner(&self) -> &'static str {
        match self {
            Self::Rules(_) => "rules",
            Self::Tree(_) => "tree",
            Self::Novelty(_) => "novelty",
            Self::Neural(_) => "neural",
        }
    }

    /// The facts that it asks about.
    pub fn facts(&self) -> BTreeSet<FactId> {
        self.literals().map(|literal| literal.fact).collect()
    }

    fn literals(&self) -> Box<dyn Iterator<Item = &Literal> + '_> {
        match self {
            Self::Rules(model) => Box::new(model.literals()),
            Self::Tree(tree) => Box::new(tree.leaves().iter().flat_map(|leaf| &leaf.when)),
            Self::Novelty(model) => Box::new(model.examples.iter()),
            Self::Neural(_) => Box::new(std::iter::empty()),
        }
    }
}

impl Oracle {
    pub const MOST_USER_FACTS: usize = 64;
    /// Of those to ignore.
    pub const MOST_PATTERNS: usize = 256;

    /// `files` are the source files that the labelled runs went through, and `descriptions` cover
    /// the model's facts.
    pub fn new(
        model: Model,
        descriptions: Vec<FactDescription>,
        capture: Capture,
        files: BTreeSet<String>,
    ) -> Result<Self, BadOracle> {
        if let Model::Rules(model) = &model {
            model.check()?;
        }
        let used = model.facts();
        let mut facts: BTreeMap<_, _> =
            descriptions.into_iter().map(|it| (it.key.id(), it)).collect();
        facts.retain(|id, _| used.contains(id));
        for literal in model.literals() {
            let damaged = |how: &str| BadOracle::Damaged(how.to_owned());
            let fact = facts.get(&literal.fact).ok_or_else(|| damaged("a fact has no words"))?;
            if FactFamily::of(literal.fact).is_none() {
                return Err(BadOracle::UnknownFamily(fact.key.family.clone()));
            }
            if literal.cut.is_some() != matches!(fact.sentence, FactSentence::Quantity(_)) {
                return Err(damaged("a quantity needs a threshold, and no other fact has one"));
            }
        }
        let user_facts = facts.values().filter_map(|fact| UserFact::from_key(&fact.key));
        let user_facts: Result<Vec<_>, _> = user_facts.take(Self::MOST_USER_FACTS + 1).collect();
        let user_facts = user_facts.map_err(BadOracle::Damaged)?;
        if user_facts.len() > Self::MOST_USER_FACTS {
            let most = Self::MOST_USER_FACTS;
            return Err(BadOracle::Damaged(format!("it has more than {most} facts of a user's")));
        }
        if let Some(fact) = user_facts.iter().find(|fact| !facts.contains_key(&fact.id())) {
            return Err(BadOracle::Damaged(format!("the fact `{fact}` is not as it was written")));
        }
        Ok(Self {
            capture,
            files,
            facts,
            user_facts,
            model,
            outline: Outline::default(),
            calibration: Calibration::default(),
            training: None,
        })
    }

    /// Notes the code that it was learned on, and which functions of it the runs entered.
    pub fn learned_on(self, units: &Units, entered: &BTreeSet<FunctionRef>) -> Self {
        let sites = self.facts.values().flat_map(|fact| &fact.key.sites);
        let asked: BTreeSet<_> = sites.map(|site| site.key()).collect();
        let is_needed = |pin: &Pin| match self.model {
            Model::Novelty(_) => true,
            Model::Rules(_) => matches!(pin.position.kind, SiteKind::Function | SiteKind::Branch),
            Model::Tree(_) | Model::Neural(_) => false,
        };
        let outline = Outline::new(units, entered, &asked, is_needed);
        self.with_outline(outline)
    }

    pub(crate) fn with_outline(self, outline: Outline) -> Self {
        Self { outline, ..self }
    }

    pub fn with_training(self, training: Option<TrainingRecord>) -> Self {
        Self { training, ..self }
    }

    /// None for a file that has no such record.
    pub fn training(&self) -> Option<&TrainingRecord> {
        self.training.as_ref()
    }

    pub(crate) fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The options that the runs to judge must be recorded with.
    pub fn capture(&self) -> &Capture {
        &self.capture
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Panics on a fact that the model does not ask about.
    pub fn description(&self, fact: FactId) -> &FactDescription {
        &self.facts[&fact]
    }

    pub fn sentence(&self, literal: &Literal) -> String {
        literal.sentence(self.description(literal.fact))
    }

    pub(crate) fn user_facts(&self) -> &[UserFact] {
        &self.user_facts
    }

    pub(crate) fn files(&self) -> &BTreeSet<String> {
        &self.files
    }

    pub fn facts(&self) -> &BTreeMap<FactId, FactDescription> {
        &self.facts
    }
}
