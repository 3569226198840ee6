//! One run of a network over some rows, on one thread, and the way back through it.

use anlam_kernels::add_scaled;
use candle_core::{Device, Tensor, Var};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::gradients::Gradient;
use crate::matrix::Node;
use crate::{Backend, Gradients, Matrix, Result, Weight};

/// Takes the gradient of an op's output, and passes it on to the op's inputs and weights.
type Step = Box<dyn FnOnce(Vec<f32>, &mut Flow)>;

/// What ops need besides their inputs: the backend and, in training, randomness and a record of what ran.
pub struct Pass<'a> {
    pub(crate) backend: &'a Backend,
    /// Present in training.
    random: Option<Xoshiro256PlusPlus>,
    tape: Vec<Step>,
    /// Where a plain pass's graph begins.
    leaves: Vec<(Var, Leaf)>,
}

enum Leaf {
    Weight(Weight),
    /// The output of a step on the host.
    Node(usize),
}

impl<'a> Pass<'a> {
    /// A pass with no dropout and no way back.
    pub fn inference(backend: &'a Backend) -> Self {
        Self { backend, random: None, tape: Vec::new(), leaves: Vec::new() }
    }

    /// A pass whose dropout follows `seed`, and which [`Self::backward`] can retrace.
    pub fn training(backend: &'a Backend, seed: u64) -> Self {
        Self { random: Some(SeedableRng::seed_from_u64(seed)), ..Self::inference(backend) }
    }

    /// Whether this is a training pass.
    pub fn is_training(&self) -> bool {
        self.random.is_some()
    }

    /// A random number, in training.
    pub fn draw(&mut self) -> Option<u32> {
        self.random.as_mut().map(Rng::next_u32)
    }

    /// The device, if ops are to take their plain form.
    pub(crate) fn plain(&self) -> Option<&'a Device> {
        match self.backend {
            Backend::Plain(device) => Some(device),
            Backend::Fused(_) => None,
        }
    }

    /// A weight as a plain op reads it.
    pub(crate) fn weight(&mut self, weight: &Weight, device: &Device) -> Result<Tensor> {
        let tensor = weight.tensor(device)?;
        if !(self.is_training() && weight.learns()) {
            return Ok(tensor);
        }
        self.leaf(&tensor, Leaf::Weight(weight.clone()))
    }

    /// Brings what a fused op made into a plain pass.
    pub(crate) fn upload(&mut self, matrix: Matrix) -> Result<Matrix> {
        let Some(device) = self.plain() else { return Ok(matrix) };
        let tensor = matrix.to_tensor(device)?;
        Matrix::from_tensor(match matrix.node {
            Some(node) => self.leaf(&tensor, Leaf::Node(node))?,
            None => tensor,
        })
    }

    fn leaf(&mut self, tensor: &Tensor, leaf: Leaf) -> Result<Tensor> {
        let variable = Var::from_tensor(tensor)?;
        self.leaves.push((variable.clone(), leaf));
        Ok(variable.into_inner())
    }

    /// Whether a fused op with these inputs and weights must be retraced.
    pub(crate) fn tracks<'w>(&self, inputs: &[Node], weights: impl IntoIterator<Item = &'w Weight>) -> bool {
        self.is_training() && (inputs.iter().any(Option::is_some) || weights.into_iter().any(Weight::learns))
    }

    /// The output of a fused op, with its way back if it `is_tracked`.
    pub(crate) fn record(
        &mut self,
        mut output: Matrix,
        is_tracked: bool,
        step: impl FnOnce(Vec<f32>, &mut Flow) + 'static,
    ) -> Matrix {
        output.node = is_tracked.then(|| {
            self.tape.push(Box::new(step));
            self.tape.len() - 1
        });
        output
    }

    /// Adds the gradients of the sum of `loss` to `gradients`.
    pub fn backward(self, loss: &Matrix, gradients: &mut Gradients) -> Result<()> {
        let mut flow = Flow { nodes: vec![None; self.tape.len()], weights: gradients };
        match self.plain() {
            None => flow.add(loss.node, vec![1.0; loss.rows() * loss.columns()]),
            Some(device) => {
                let mut found = loss.to_tensor(device)?.sum_all()?.backward()?;
                for (variable, leaf) in self.leaves {
                    match (found.remove(&variable), leaf) {
                        (None, _) => {}
                        (Some(gradient), Leaf::Weight(weight)) => {
                            flow.weights.add(&weight, Gradient::Device(gradient.detach()))?;
                        }
                        (Some(gradient), Leaf::Node(node)) => {
                            flow.add(Some(node), gradient.flatten_all()?.to_vec1()?);
                        }
                    }
                }
            }
        }
        for (node, step) in self.tape.into_iter().enumerate().rev() {
            if let Some(gradient) = flow.nodes[node].take() {
                step(gradient, &mut flow);
            }
        }
        Ok(())
    }
}

/// The gradients that are on their way back.
pub(crate) struct Flow<'a> {
    nodes: Vec<Option<Vec<f32>>>,
    pub weights: &'a mut Gradients,
}

impl Flow<'_> {
    /// The gradient so far of an input of `size` numbers, if it needs one.
    pub fn of(&mut self, node: Node, size: usize) -> Option<&mut [f32]> {
        Some(self.nodes[node?].get_or_insert_with(|| vec![0.0; size]))
    }

    /// Adds to an input's gradient, if it needs one.
    pub fn add(&mut self, node: Node, gradient: Vec<f32>) {
        match node.map(|node| &mut self.nodes[node]) {
            None => {}
            Some(Some(sum)) => add_scaled(sum, 1.0, &gradient),
            Some(empty) => *empty = Some(gradient),
        }
    }
}
