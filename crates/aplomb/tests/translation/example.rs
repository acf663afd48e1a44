use libtest_mimic::Failed;
pub fn proofs_hold() -> Result<(), Failed> {
    Err("todo".into())
}
pub fn goals_can_be_proved() -> Result<(), Failed> {
    Err("todo".into())
}
