package checkpoint

// The mixes of llama.cpp, for a GGUF output. The name of a block format that package
// block encodes, such as "q8_0", is a Quantization too.
const (
	Q4KM Quantization = "q4_k_m"
	Q5KM Quantization = "q5_k_m"
)

func ggufQuantizations() []Quantization { return []Quantization{Q4KM, Q5KM} }
