package kernel

// LeastBytes gives the smaller of the bytes of two inputs.
var LeastBytes = withoutParams(declareBinary("leastBytes", 8, 8, 8, func(dst, a, b []byte, _ *none) {
	for i := range dst {
		dst[i] = min(a[i], b[i])
	}
}))
