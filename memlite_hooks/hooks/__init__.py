"""The hooks. They import only a little of the standard library, and simsimd."""
