//! Listens to GoogleTest. What sets up a suite or the global environments is work that tests share.

use std::sync::{Mutex, PoisonError};

use runsayer_wire::stream;
use runsayer_wire::test_end::{FAILED, PASSED, SHARED, SKIPPED};

use super::listener::{CppListener, call, read_int, read_string, read_word};
use crate::test_runs::{self, add_alias, finish, send_line};

/// The slots of `TestEventListener` that every release has in one place. The others are told by
/// their arguments.
const PROGRAM_START: usize = 2;
const ITERATION_START: usize = 3;
const ENVIRONMENTS_SET_UP_START: usize = 4;
const SUITE_START: usize = 6;
/// What a `TestPartResult` starts with.
const NONFATAL_FAILURE: u32 = 1;
const FATAL_FAILURE: u32 = 2;
const SKIP: u32 = 3;

const ENVIRONMENTS_SET_UP: &str = "Environment.SetUp";
const ENVIRONMENTS_TEAR_DOWN: &str = "Environment.TearDown";
/// What GoogleTest's report calls a failure of either.
const NO_SUITE: &str = "NonTestSuiteFailure";

#[derive(Default)]
struct GoogleTestState {
    string_size: usize,
    /// `TestSuite::test_to_run_count`, or 0.
    count_tests: usize,
    /// The addresses of the `UnitTest` and of the running `TestSuite`.
    program: usize,
    suite: usize,
    suite_name: String,
    tests_left: u32,
    test_start_slot: usize,
    step: GoogleTestStep,
    /// What has been reported in this step.
    results: StepResults,
    environments: SetUpFailure,
    suite_set_up: SetUpFailure,
    will_tear_down: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum GoogleTestStep {
    #[default]
    Between,
    EnvironmentsSetUp,
    SuiteSetUp,
    /// With the address of its `TestInfo`.
    Test(usize),
    TearDown,
}

#[derive(Clone, Copy, Default)]
struct StepResults {
    has_failed: bool,
    is_fatal: bool,
    is_skipped: bool,
}

#[derive(Default)]
struct SetUpFailure {
    /// It failed in a way that makes GoogleTest skip the tests.
    stops_tests: bool,
    /// It failed, and no run shows that yet.
    needs_a_run: bool,
}

pub fn listen(symbols: &[usize], string_size: usize) -> Option<()> {
    let &[instance @ (1..), type_info, listeners @ (1..), append @ (1..), count_tests] = symbols
    else {
        return None;
    };
    // SAFETY: this is `UnitTest::GetInstance()`.
    let program = unsafe { call(instance, &[]) };
    let state = GoogleTestState { string_size, count_tests, program, ..GoogleTestState::default() };
    let listener = Mutex::new(state).into_object(type_info);
    // SAFETY: this is `listeners().Append(listener)` on that instance.
    unsafe { call(append, &[call(listeners, &[program]), listener]) };
    Some(())
}

impl CppListener for Mutex<GoogleTestState> {
    fn event(&self, slot: usize, argument: usize) {
        if slot >= PROGRAM_START {
            self.lock().unwrap_or_else(PoisonError::into_inner).event(slot, argument);
        }
    }
}

impl GoogleTestState {
    fn event(&mut self, slot: usize, argument: usize) {
        if argument == self.program {
            self.end_step();
            self.program_event(slot);
        } else if slot == SUITE_START {
            self.begin_suite(argument);
        } else if argument == self.suite && slot == SUITE_START + 1 {
            // The same event, under its old name.
            self.test_start_slot += 1;
        } else if argument == self.suite {
            self.end_suite();
        } else if self.step == GoogleTestStep::Test(argument) {
            self.end_step();
            self.tests_left = self.tests_left.wrapping_sub(1);
            if self.tests_left == 0 {
                let name = format!("{}.TearDownTestSuite", self.suite_name);
                self.begin(GoogleTestStep::TearDown, &name);
                add_alias(&self.suite_name, "");
            }
        } else if slot == self.test_start_slot {
            self.begin_test(argument);
        } else {
            // The other events' arguments start with a string or a vtable.
            let kind = read_int(argument).unwrap_or(0);
            self.results.has_failed |= matches!(kind, NONFATAL_FAILURE | FATAL_FAILURE);
            self.results.is_fatal |= kind == FATAL_FAILURE;
            self.results.is_skipped |= kind == SKIP;
        }
    }

    fn program_event(&mut self, slot: usize) {
        if slot == ITERATION_START {
            self.will_tear_down = true;
        } else if slot == ENVIRONMENTS_SET_UP_START {
            self.begin(GoogleTestStep::EnvironmentsSetUp, ENVIRONMENTS_SET_UP);
        } else if slot > SUITE_START && std::mem::take(&mut self.will_tear_down) {
            if std::mem::take(&mut self.environments.needs_a_run) {
                self.add_failure(ENVIRONMENTS_SET_UP, NO_SUITE);
            }
            self.begin(GoogleTestStep::TearDown, ENVIRONMENTS_TEAR_DOWN);
            add_alias(NO_SUITE, "");
        }
    }

    fn suite_set_up_name(&self) -> String {
        format!("{}.SetUpTestSuite", self.suite_name)
    }

    /// A `TestSuite` has its name after its vtable.
    fn begin_suite(&mut self, suite: usize) {
        self.suite = suite;
        self.suite_name = read_string(suite + 8, self.string_size).unwrap_or_default();
        self.test_start_slot = SUITE_START + 1;
        self.tests_left = match self.count_tests {
            0 => 0,
            // SAFETY: it is a method of the suite that returns an `int`.
            count_tests => (unsafe { call(count_tests, &[suite]) }) as u32,
        };
        self.begin(GoogleTestStep::SuiteSetUp, &self.suite_set_up_name());
    }

    fn end_suite(&mut self) {
        self.end_step();
        if std::mem::take(&mut self.suite_set_up).needs_a_run {
            self.add_failure(&self.suite_set_up_name(), &self.suite_name.clone());
        }
        self.suite = 0;
    }

    /// A `TestInfo` starts with the names of its suite and of its test, and pointers to those of
    /// its type and its value.
    fn begin_test(&mut self, info: usize) {
        let size = self.string_size;
        let Some(test) = read_string(info + size, size) else { return };
        let [kind, value] = [0, 8].map(|at| read_string(read_word(info + 2 * size + at)?, size));
        let suite = self.suite_name.clone();
        self.begin(GoogleTestStep::Test(info), &format!("{suite}.{test}"));
        // What ctest calls it.
        if let Some(kind) = kind {
            let stem = suite.split('/').next().unwrap_or_default();
            add_alias("", &format!("{stem}.{test}<{kind}>"));
        } else if let Some((value, (stem, index))) = value.zip(test.rsplit_once('/'))
            && index.parse::<u64>().is_ok()
        {
            add_alias("", &format!("{suite}.{stem}/{value}"));
        }
    }

    fn begin(&mut self, step: GoogleTestStep, name: &str) {
        self.end_step();
        (self.step, self.results) = (step, StepResults::default());
        test_runs::begin(name.as_bytes());
        send_line(stream::SHARED_WORK, ENVIRONMENTS_SET_UP);
        if self.suite != 0 {
            send_line(stream::SHARED_WORK, &self.suite_set_up_name());
        }
    }

    fn end_step(&mut self) {
        let StepResults { has_failed, is_fatal, is_skipped } = self.results;
        let outcome = match std::mem::take(&mut self.step) {
            GoogleTestStep::Between => return,
            GoogleTestStep::EnvironmentsSetUp => {
                self.environments = SetUpFailure { stops_tests: is_fatal, needs_a_run: has_failed };
                SHARED
            }
            GoogleTestStep::SuiteSetUp => {
                self.suite_set_up =
                    SetUpFailure { stops_tests: has_failed, needs_a_run: has_failed };
                SHARED
            }
            GoogleTestStep::Test(_) | GoogleTestStep::TearDown if has_failed => FAILED,
            GoogleTestStep::TearDown => SHARED,
            GoogleTestStep::Test(_) if is_skipped => {
                let mut set_ups = [&mut self.environments, &mut self.suite_set_up].into_iter();
                set_ups.find(|set_up| set_up.stops_tests).map_or(SKIPPED, |cause| {
                    cause.needs_a_run = false;
                    FAILED
                })
            }
            GoogleTestStep::Test(_) => PASSED,
        };
        finish(outcome);
    }

    /// A run with nothing but the work of setting up.
    fn add_failure(&mut self, name: &str, class: &str) {
        self.begin(GoogleTestStep::Test(0), name);
        add_alias(class, "");
        self.results.has_failed = true;
        self.end_step();
    }
}
