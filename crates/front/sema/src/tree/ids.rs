//! What nodes refer to each other by.

use hlslc_base::define_id;

define_id! {
    pub struct VariableId;
}

define_id! {
    pub struct FunctionId;
}

define_id! {
    pub struct BufferId;
}

define_id! {
    pub struct ExpressionId;
}

define_id! {
    pub struct LoopId;
}

define_id! {
    pub struct MethodCallId;
}
