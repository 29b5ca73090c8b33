//! What a method of a texture or a buffer takes and gives.

use hlslc_ir::Value;
use hlslc_sema::types::Object;

use crate::emit::Values;

/// The evaluated arguments of a method call. Those that it lacks are empty.
pub struct Arguments {
    pub resource: Value,
    pub object: Object,
    pub sampler: Option<Value>,
    pub coordinates: Values,
    pub level: Option<Value>,
    pub compare: Option<Value>,
    pub value: Values,
    pub gradients: [Values; 2],
    /// All of them, one after another.
    pub offsets: Values,
    pub clamp: Option<Value>,
}

/// What a method gives.
pub struct Answer {
    /// The result, or the values of the `out` arguments.
    pub values: Values,
    pub status: Option<Value>,
}

impl From<Values> for Answer {
    fn from(values: Values) -> Self {
        Self { values, status: None }
    }
}
