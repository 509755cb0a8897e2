package vector

// ToBFloats rounds the F32 vectors v and next to one of bfloat16, in order, on a
// target with BFloats. Ties go to even, and a NaN is cut and made quiet. A subnormal
// becomes a zero of its sign, so the kernel must rule subnormals out.
func (v Vec) ToBFloats(next Vec) Vec { return v.apply("ToBFloats", U16, 0, next) }

// IsSubnormal tests F32 lanes, on a target with Permutes.
func (v Vec) IsSubnormal() Mask { return Mask{v.with("IsSubnormal")} }
