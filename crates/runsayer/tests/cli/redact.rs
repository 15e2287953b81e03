//! `--redact`.

use runsayer_store::Store;

use crate::support::{Project, Ran};

const SECRETS: [(&str, &str); 3] =
    [("WORD", "hunter-two"), ("TOKEN", "tok-9f8e7d"), ("NUMBER", "48151623")];

fn run(project: &Project, arguments: &str) -> Ran {
    Ran::of(project.command(arguments).envs(SECRETS))
}

fn with_users(project: Project) -> Project {
    ["ada", "bo", "cy"].into_iter().for_each(|user| project.write(&format!("cases/{user}"), user));
    project
}

/// Which of the secrets are anywhere in the store's runs.
fn leaked(project: &Project) -> Vec<&'static str> {
    let store = Store::open(&project.path(".runsayer")).unwrap();
    let entries = store.entries().unwrap();
    let units = store.units(&entries).unwrap();
    let runs = entries.iter().map(|entry| store.packed(entry).unwrap().unpack(&units).unwrap());
    let all = format!("{:?}", (Vec::from_iter(runs), store.twins(&entries, &units)));
    SECRETS.iter().filter(|it| all.contains(it.1)).map(|it| it.0).collect()
}

#[test]
fn named_values_and_their_copies_stay_out_in_every_language() {
    let java = Project::jvm("handles_secrets");
    java.javac("Login.java");
    let python = Project::python("handles_secrets");
    for (project, command) in [(python, "python3 login.py"), (java, "java -cp classes Login")] {
        let project = with_users(project);
        run(&project, &format!("record --inputs cases -- {command}")).exited(0);
        assert_eq!(leaked(&project), ["WORD", "TOKEN", "NUMBER"]);
        project.write("runsayer.toml", "redact = ['Password', '*_token']");
        run(&project, &format!("record --redact pin --inputs cases -- {command}")).exited(0);
        assert_eq!(leaked(&project), [""; 0], "{command}");
        project.ok("show ada").printed("login(user=\"ada\"");
    }
}

#[test]
fn an_oracle_brings_its_redaction_and_never_lifts_the_users() {
    let project = with_users(Project::python("handles_secrets"));
    let rest = "--inputs cases -- python3 login.py";
    run(&project, &format!("record --redact password,pin,api_token {rest}")).exited(0);
    project.ok("label ada pass");
    project.ok("label bo fail");
    project.ok("learn");
    run(&project, &format!("judge --force {rest}")).printed("3 runs");
    assert_eq!(leaked(&project), [""; 0]);
    run(&project, &format!("judge --redact user {rest}")).exited(2).said("learn again");
    let misspelt = run(&project, &format!("record --redact PIN,pasword {rest}"));
    assert!(!misspelt.said("nothing named \"pasword\"").stderr.contains("PIN"));
    run(&project, &format!("record --redact self.pin {rest}")).exited(2).said("bare name");
}

#[test]
fn a_name_in_the_inputs_is_warned_of_once_since_they_are_stored_whole() {
    let project = Project::python("handles_secrets");
    project.write("door.py", "def opens(user, password):\n    return user < password\n");
    project.write("users.csv", "User,Password\nada,hunter-two\nbo,hunter-three\n");
    let ran = project.ok("record --redact password --inputs users.csv --call door:opens");
    assert_eq!(ran.said("mentions \"Password\"").stderr.matches("input-not-redacted").count(), 1);
}
