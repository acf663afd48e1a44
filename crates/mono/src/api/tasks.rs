//! Lets a counterexample drive the futures that entries return, and supply those that they take, with no executor.

use super::{ApiBuilder, Shim};
use crate::emitter::Emitter;
use crate::instances::{Instance, Signature};
use crate::traits::Truth;
use aplomb_ir::generic::ItemId;
use aplomb_ir::*;

/// The source of the models' `witness::Task`, and of the functions on it.
pub(super) const TASK: &str = "/// Polls a future, and never after it has completed.
struct Task<F>(Option<std::pin::Pin<Box<F>>>);

#[allow(dead_code)]
impl<F: std::future::Future> Task<F> {
    fn new(future: F) -> Self { Task(Some(Box::pin(future))) }
    fn start(mut self) -> Self { self.poll(); self }
    fn finish(mut self) -> Option<F::Output> { (0..100).find_map(|_| self.poll()) }
    fn cancel_after(mut self, polls: u8) { for _ in 0..polls { self.poll(); } }
    fn poll(&mut self) -> Option<F::Output> {
        let mut context = std::task::Context::from_waker(std::task::Waker::noop());
        let std::task::Poll::Ready(output) = self.0.as_mut()?.as_mut().poll(&mut context) else { return None };
        self.0 = None;
        Some(output)
    }
}";

pub(super) const LATER: &str =
    "/// A future that first waits once, if it is told to. Without a value it waits for ever.
#[derive(Clone)]
struct Later<T>(bool, Option<T>);

impl<T> Unpin for Later<T> {}

impl<T> std::future::Future for Later<T> {
    type Output = T;
    fn poll(mut self: std::pin::Pin<&mut Self>, _: &mut std::task::Context<'_>) -> std::task::Poll<T> {
        if std::mem::take(&mut self.0) { return std::task::Poll::Pending; }
        self.1.take().map_or(std::task::Poll::Pending, std::task::Poll::Ready)
    }
}";

/// What a counterexample may do with a new task: each witness, with the text around its further arguments.
const DRIVERS: [(&str, &[&str]); 3] =
    [("finish_task", &[".finish()"]), ("start_task", &[".start()"]), ("cancel_task", &[".cancel_after(", ")"])];

impl ApiBuilder<'_, '_> {
    /// The type of a future that a counterexample can write.
    pub(super) fn later(&mut self, output: Ty) -> Option<Ty> {
        let id = self.mono.specials.find_adt(StdItem::Later)?;
        Some(self.mono.intern(TyKind::Adt(id, vec![output])))
    }

    /// If an entry returns a future, adds the calls of it that go on to poll that.
    pub(super) fn add_drivers(&mut self, entry: EntryId, item: ItemId, args: &[Ty]) -> Option<()> {
        let call = self.mono.item_function(item, args.to_vec());
        let Signature { inputs, output: future } = self.mono.instances.get(call).1.clone();
        let bound = TraitRef { id: self.mono.specials.find_trait(StdItem::Future)?, args: vec![future] };
        if self.mono.holds(&bound) != Truth::Yes {
            return None;
        }
        let is_public = self.mono.program.entries[entry].access == Access::Public;
        let path = if is_public { Some(self.path(item, args)?) } else { None };
        let new_task = self.mono.item_function(*self.witnesses.get("new_task")?, vec![future]);
        for (witness, ending) in DRIVERS {
            let driver = self.mono.item_function(*self.witnesses.get(witness)?, vec![future]);
            let function = self.chain(call, new_task, driver);
            let mut holds = self.holds(item);
            holds.resize(self.mono.program.functions[function].body.param_count, Hold::Call);
            let spelling = path.as_ref().map(|path| spelling(path, inputs.len(), ending));
            self.add(Callable { function, spelling, entry: Some(entry), holds });
        }
        let poll = self.witness("poll_task", vec![future], Spelling::Method("poll".into()))?;
        self.add(poll);
        Some(())
    }

    /// A function that computes `driver(new_task(call(..)), ..)`.
    fn chain(&mut self, call: FunctionId, new_task: FunctionId, driver: FunctionId) -> FunctionId {
        let [of_call, of_driver] = [call, driver].map(|function| self.mono.instances.get(function).1.clone());
        let inputs = [&of_call.inputs[..], &of_driver.inputs[1..]].concat();
        let signature = Signature { inputs, output: of_driver.output };
        let function = self.mono.function(Instance::Api(Shim::Drive(call, driver)), signature);
        if self.mono.instances.claim(function) {
            self.mono.build(call);
            let source = self.mono.program.functions[call].body.clone();
            let mut out = Emitter::new(&mut self.mono.program.functions[function].body);
            for param in source.params() {
                out.body.locals[param].name = source.locals[param].name.clone();
            }
            let mut own_args = out.params();
            let further_args = own_args.split_off(source.param_count);
            let future = out.compute(of_call.output, Callee::Function(call), own_args);
            let task = out.compute(of_driver.inputs[0], Callee::Function(new_task), vec![future]);
            out.call(Local::RESULT, Callee::Function(driver), [vec![task], further_args].concat(), None);
            out.terminate(Terminator::Return);
        }
        function
    }
}

/// `Task::new(path(a, b))`, and then `ending`.
fn spelling(path: &str, arg_count: usize, ending: &[&str]) -> Spelling {
    let mut pieces = Vec::new();
    let mut text = format!("Task::new({path}(");
    for position in 0..arg_count {
        pieces.push(text);
        text = if position + 1 < arg_count { ", " } else { "" }.to_owned();
    }
    pieces.push(format!("{text})){}", ending[0]));
    pieces.extend(ending[1..].iter().map(|&piece| piece.to_owned()));
    Spelling::Template(pieces)
}
