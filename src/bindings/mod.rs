//! The Python extension module: borrow, release the GIL, call, convert.

mod adjusted;
mod batch;
mod compare;
mod convert;
mod dictionary;
mod discrimination;
mod distributed;
mod elementwise;
mod empirical;
mod error;
mod folds;
mod grouped;
mod inference;
mod intervals;
mod likelihood;
mod lists;
mod model_error;
mod ordinal;
mod precision;
mod rank;
mod regression;
mod reweighted;
mod runtime;
mod sklearn_compat;
mod smooth;
mod statistic;
mod streaming;
mod text;

// No free-threaded build is tested, so such an interpreter re-enables the GIL on import.
#[pyo3::pymodule(gil_used = true)]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_init]
    fn initialize(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::runtime::memory::restore_reserve();
        // Registering the submodules makes `import rocwise._core.rank` work.
        let modules = module.py().import("sys")?.getattr("modules")?;
        for (name, value) in module.dict() {
            if value.is_instance_of::<PyModule>() {
                let qualified_name = format!("rocwise._core.{name}");
                value.setattr("__name__", &qualified_name)?;
                value.delattr("__all__")?;
                modules.set_item(qualified_name, value)?;
            }
        }
        // The modules are private, and stubtest would require each stub to repeat its `__all__`.
        module.delattr("__all__")
    }

    #[pymodule_export]
    #[rustfmt::skip]
    use super::{
        adjusted::adjusted,
        compare::compare,
        dictionary::dictionary,
        discrimination::discrimination,
        distributed::distributed,
        elementwise::elementwise,
        empirical::empirical,
        folds::folds,
        grouped::grouped,
        inference::inference,
        intervals::intervals,
        likelihood::likelihood,
        lists::lists,
        ordinal::ordinal,
        precision::precision,
        rank::rank,
        regression::regression,
        reweighted::reweighted,
        runtime::runtime,
        sklearn_compat::sklearn_compat,
        smooth::smooth,
        streaming::streaming,
        text::text,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
