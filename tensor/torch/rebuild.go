package torch

import (
	"maps"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/torch/internal/pickle"
)

// builder is how one of PyTorch's functions for tensors takes its arguments. A
// position of zero means that there is no such argument.
type builder struct {
	arguments int  // at least
	wraps     bool // the first is a tensor; else (storage, offset, shape, strides) come first
	// The positions of:
	dtype, flags, attributes int
}

var builders = map[string]builder{
	"torch._utils._rebuild_tensor":                        {arguments: 4},
	"torch._utils._rebuild_tensor_v2":                     {arguments: 6, flags: 6},
	"torch._utils._rebuild_tensor_v3":                     {arguments: 7, dtype: 6, flags: 7},
	"torch._utils._rebuild_parameter":                     {arguments: 3, wraps: true},
	"torch._utils._rebuild_parameter_with_state":          {arguments: 4, wraps: true, attributes: 3},
	"torch.nn.parameter.Parameter":                        {arguments: 1, wraps: true},
	"torch._utils._rebuild_device_tensor_from_cpu_tensor": {arguments: 4, wraps: true, dtype: 1},
}

// fromType are called with (function, class, arguments, attributes) for a tensor that
// has attributes or is of a subclass.
var fromType = []string{"torch._tensor._rebuild_from_type_v2", "torch._tensor._rebuild_from_type", "torch.tensor._rebuild_from_type"}

// plainClasses mean what their elements hold. Another subclass may mean anything.
var plainClasses = []string{"torch.Tensor", "torch.nn.parameter.Parameter", "torch.nn.parameter.Buffer"}

// unreadable says what to do about PyTorch's other tensors.
var unreadable = map[string]string{
	"torch._utils._rebuild_qtensor":                "is quantized: save it after dequantize()",
	"torch._utils._rebuild_sparse_tensor":          "is sparse: save it after to_dense()",
	"torch._utils._rebuild_sparse_csr_tensor":      "is sparse: save it after to_dense()",
	"torch._utils._rebuild_nested_tensor":          "is nested: save what unbind() gives",
	"torch._utils._rebuild_meta_tensor_no_storage": "is on the meta device, and has no values: save the model once its weights are loaded",
}

// float4Pairs holds two elements in each of its bytes.
const float4Pairs = "torch.float4_e2m1fn_x2"

func parseDType(name pickle.Value) (codec.Format, bool) {
	if name == pickle.Global(float4Pairs) {
		return codec.E2M1, true
	}
	global, _ := name.(pickle.Global)
	format, err := codec.ParseFormat(string(global))
	// torch.uint4 and its kin take a byte for each element, unlike our formats of that name.
	return format, err == nil && strings.HasPrefix(string(global), "torch.") && format.Bits() >= 8
}

func errDepends(callable string) error {
	return needsPython("a tensor depends on %s, and a pickle is never run: save plain tensors in a dictionary, as model.state_dict() gives them", callable)
}

// isTensorCall holds for PyTorch's ways to make a tensor, those that we refuse too.
func isTensorCall(call *pickle.Call) bool {
	name := call.Type()
	return builders[name].arguments > 0 || strings.HasPrefix(name, "torch._utils._rebuild_") || slices.Contains(fromType, name)
}

// foreignCallables returns the globals that have no part in a dictionary of tensors.
func foreignCallables(p *pickle.Pickle) (names []string) {
	for _, global := range slices.Sorted(maps.Keys(p.Globals)) {
		name := string(global)
		_, isStorage := storageClass(global)
		_, isDType := parseDType(global)
		if !isStorage && !isDType && builders[name].arguments == 0 && name != orderedDict && !slices.Contains(fromType, name) && !slices.Contains(plainClasses, name) {
			names = append(names, name)
		}
	}
	return names
}

// rebuild returns the tensor that a call would make, and the attributes that it would have.
func (f *file) rebuild(call *pickle.Call, depth int) (t Tensor, attributes []pickle.Value, err error) {
	name, arguments := call.Type(), call.Arguments
	b := builders[name]
	switch {
	case !isTensorCall(call):
		return t, nil, errDepends(callableName(call))
	case depth > MaxDepth, len(call.Items)+len(call.Pairs)+len(call.State) > 0:
		return t, nil, errDepends("changes to what " + name + " makes")
	case unreadable[name] != "":
		return t, nil, needsPython("the tensor (%s) %s", name, unreadable[name])
	case name == "torch._utils._rebuild_wrapper_subclass" && len(arguments) > 0:
		return t, nil, errDepends(arguments[0].Type())
	case slices.Contains(fromType, name) && len(arguments) == 4:
		if class := arguments[1].Type(); !slices.Contains(plainClasses, class) {
			return t, nil, errDepends(class)
		}
		t, attributes, err = f.rebuild(&pickle.Call{Callable: arguments[0], Arguments: items(arguments[2])}, depth+1)
		return t, append(attributes, arguments[3]), err
	case b.arguments == 0:
		return t, nil, errDepends(name)
	case len(arguments) < b.arguments:
		return t, nil, fault.Damaged("%s lacks arguments: save the file again", name)
	case !b.wraps:
		t, err = f.view(b, arguments)
		return t, nil, err
	}
	inner, ok := arguments[0].(*pickle.Call)
	if !ok {
		return t, nil, fault.Damaged("%s is given no tensor: save the file again", name)
	}
	if t, attributes, err = f.rebuild(inner, depth+1); err != nil {
		return t, nil, err
	}
	if b.dtype != 0 {
		if format, _ := parseDType(arguments[b.dtype]); format != t.Format.LittleEndian() {
			return t, nil, errDepends("a cast by " + name)
		}
	}
	if b.attributes != 0 {
		attributes = append(attributes, arguments[b.attributes])
	}
	return t, attributes, nil
}
