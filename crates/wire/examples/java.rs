//! Prints the JVM agent's `Wire.java`, so that the agent can be compiled by hand.

fn main() {
    print!("{}", runsayer_wire::java::source());
}
