//! The trained network: two layers of GRUs that read the words in both directions. `classifier/train.py` defines it,
//! and writes the two files that are embedded here.

use std::sync::LazyLock;

use crate::action::Action;

const EMBEDDING: usize = 24;
const HIDDEN: usize = 64;
const LABELS: usize = Action::KINDS.len() + 1;

static NETWORK: LazyLock<Network> = LazyLock::new(Network::load);

/// How likely it is that the words ask for each of `Action::KINDS`, and last for any git work at all.
pub type Likelihoods = [f32; LABELS];

pub fn likelihoods(words: &[Vec<String>]) -> Likelihoods {
    let network = &*NETWORK;
    let mut states: Vec<_> = words.iter().map(|pieces| network.embed(pieces)).collect();
    for [forward, backward] in &network.layers {
        let behind = backward.read(states.iter().rev()).into_iter().rev();
        states = forward.read(states.iter()).into_iter().zip(behind).map(|(a, b)| [a, b].concat()).collect();
    }
    // A request may stand anywhere in the prompt, so the surest word decides.
    let scores: Vec<_> = states.iter().map(|state| network.output.apply(state)).collect();
    std::array::from_fn(|label| scores.iter().map(|word| sigmoid(word[label])).fold(0.0, f32::max))
}

struct Network {
    /// Sorted, with one row of `embeddings` for each.
    pieces: Vec<&'static str>,
    embeddings: Tensor,
    layers: [[Gru; 2]; 2],
    output: Linear,
}

impl Network {
    fn load() -> Self {
        let pieces: Vec<_> = include_str!("../../classifier/pieces.txt").lines().collect();
        let file = &mut &include_bytes!("../../classifier/weights.bin")[..];
        let embeddings = Tensor::take(file, pieces.len() * EMBEDDING);
        let layers = [EMBEDDING, 2 * HIDDEN].map(|inputs| [Gru::take(file, inputs), Gru::take(file, inputs)]);
        let output = Linear::take(file, 2 * HIDDEN, LABELS);
        assert!(file.is_empty(), "the weights are of a network of another size");
        Self { pieces, embeddings, layers, output }
    }

    fn embed(&self, pieces: &[String]) -> Vec<f32> {
        let rows: Vec<_> = pieces.iter().filter_map(|piece| self.pieces.binary_search(&piece.as_str()).ok()).collect();
        let sum = |column| rows.iter().map(|row| self.embeddings.get(row * EMBEDDING + column)).sum::<f32>();
        (0..EMBEDDING).map(|column| sum(column) / (rows.len().max(1) as f32).sqrt()).collect()
    }
}

/// In the file, a little-endian `f32` is followed by the signed bytes that it scales.
struct Tensor {
    scale: f32,
    bytes: &'static [u8],
}

impl Tensor {
    fn take(file: &mut &'static [u8], length: usize) -> Self {
        let (scale, rest) = file.split_first_chunk().expect("the weights are whole");
        let (bytes, rest) = rest.split_at(length);
        *file = rest;
        Self { scale: f32::from_le_bytes(*scale), bytes }
    }

    fn get(&self, at: usize) -> f32 {
        f32::from(self.bytes[at].cast_signed()) * self.scale
    }
}

struct Linear {
    /// One row for each input, which lets the compiler vectorise `apply`.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    fn take(file: &mut &'static [u8], inputs: usize, outputs: usize) -> Self {
        let [weights, bias] = [inputs * outputs, outputs].map(|length| {
            let tensor = Tensor::take(file, length);
            (0..length).map(|at| tensor.get(at)).collect()
        });
        Self { weights, bias }
    }

    fn apply(&self, inputs: &[f32]) -> Vec<f32> {
        let mut outputs = self.bias.clone();
        for (input, row) in inputs.iter().zip(self.weights.chunks_exact(outputs.len())) {
            outputs.iter_mut().zip(row).for_each(|(output, weight)| *output += input * weight);
        }
        outputs
    }
}

/// The gates are in PyTorch's order: reset, update, new.
struct Gru {
    of_input: Linear,
    of_state: Linear,
}

impl Gru {
    fn take(file: &mut &'static [u8], inputs: usize) -> Self {
        Self { of_input: Linear::take(file, inputs, 3 * HIDDEN), of_state: Linear::take(file, HIDDEN, 3 * HIDDEN) }
    }

    /// The state after each input.
    fn read<'a>(&self, inputs: impl Iterator<Item = &'a Vec<f32>>) -> Vec<Vec<f32>> {
        let mut state = vec![0.0; HIDDEN];
        let step = |input: &Vec<f32>| {
            let (x, h) = (self.of_input.apply(input), self.of_state.apply(&state));
            for (at, unit) in state.iter_mut().enumerate() {
                let [reset, update] = [at, HIDDEN + at].map(|gate| sigmoid(x[gate] + h[gate]));
                let new = (x[2 * HIDDEN + at] + reset * h[2 * HIDDEN + at]).tanh();
                *unit = new + update * (*unit - new);
            }
            state.clone()
        };
        inputs.map(step).collect()
    }
}

fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}
