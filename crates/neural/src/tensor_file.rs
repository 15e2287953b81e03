//! Weights in the safetensors format.

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::weights::Weights;
use crate::{BadNetwork, Network, Settings, Trainer, Vocabulary};

impl Network {
    pub fn to_safetensors(&self) -> Vec<u8> {
        write(self.weights.clone())
    }

    pub fn from_safetensors(
        bytes: &[u8],
        settings: Settings,
        vocabulary: Vocabulary,
    ) -> Result<Self, BadNetwork> {
        settings.check()?;
        let bad = |cause| BadNetwork(format!("the weights cannot be read: {cause}"));
        let (file, mut weights) =
            (SafeTensors::deserialize(bytes).map_err(bad)?, Weights::zeros(&settings, &vocabulary));
        for (name, tensor) in weights.tensors_mut() {
            let view = file.tensor(&name).map_err(bad)?;
            if view.dtype() != Dtype::F32 || view.shape() != [tensor.rows(), tensor.columns] {
                return Err(BadNetwork(format!("the weights `{name}` do not fit the sizes")));
            }
            tensor.cells =
                view.data().as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect();
            // Below this bound no sum can overflow, so `p_fail` is always a number.
            if !tensor.cells.iter().all(|weight| weight.abs() < 1e4) {
                return Err(BadNetwork(format!("the weights `{name}` are out of range")));
            }
        }
        Ok(Self { settings, vocabulary, weights })
    }

    /// About how many bytes the weights of such a network take.
    pub fn bytes(settings: &Settings, vocabulary: &Vocabulary) -> usize {
        let mut weights = Weights::zeros(settings, vocabulary);
        weights.tensors_mut().iter().map(|it| size_of_val(&it.1.cells[..])).sum()
    }
}

impl Trainer {
    /// What [`Self::differentiate`] has added up, under the names of the weights.
    pub fn gradient_as_safetensors(&self) -> Vec<u8> {
        write(self.gradient.clone())
    }
}

fn write(mut weights: Weights) -> Vec<u8> {
    let tensors = weights.tensors_mut();
    let bytes: Vec<Vec<u8>> = tensors
        .iter()
        .map(|it| it.1.cells.iter().flat_map(|it| it.to_le_bytes()).collect())
        .collect();
    let views = tensors.iter().zip(&bytes).map(|((name, tensor), bytes)| {
        let view = TensorView::new(Dtype::F32, vec![tensor.rows(), tensor.columns], bytes);
        (name, view.expect("the shape is the tensor's own"))
    });
    safetensors::serialize(views, None).expect("the header is small")
}
