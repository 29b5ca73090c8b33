//! What nodes refer to each other by.

use hlslc_base::define_id;

define_id! {
    pub struct VariableId;
    pub struct FunctionId;
    pub struct BufferId;
    pub struct ExpressionId;
    pub struct LoopId;
    pub struct MethodCallId;
}
