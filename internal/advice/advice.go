// Package advice holds the ways out of an error that take an option. An error
// ends in one of them:
//
//	fmt.Errorf("row 7 holds NaN: %w", advice.KeepTensor)
//
// They are worded for a Go program. The command has its own words for each.
package advice

// Advice is the end of an error that another option would avoid.
type Advice struct {
	// Option is the name of the field to change, such as "Keep".
	Option string
	text   string
}

func (a *Advice) Error() string { return a.text }

// The advice, by option.
var (
	Force = &Advice{"Force", "set Force to replace it"}

	ChooseType   = &Advice{"To", "set To to the type for the float tensors"}
	DecodeBlocks = &Advice{"To", "set To to f32, f16 or bf16"}
	LittleEndian = &Advice{"To", "set To to the little-endian type, or write npy"}
	ToE4M3FN     = &Advice{"To", "set To to e4m3fn, or convert the shards one by one"}

	TryFloat8  = &Advice{"Quantization", "set To to e4m3fn, with a Scale, in place of Quantization"}
	ForExperts = &Advice{"Quantization", "set Quantization to mxfp4 or int8, or Loader to custom if only vLLM will load it"}

	ChooseScale = &Advice{"Scale", "set Scale to block (a scale for each 128×128 block), channel (for each row), tensor (one in all), " +
		"or none (a plain cast, which flushes small weights to zero)"}
	TryChannel = &Advice{"Scale", "set Scale to channel"}
	TryBlock   = &Advice{"Scale", "set Scale to block"}
	DropScale  = &Advice{"Scale", "leave Scale empty"}
	PlainCast  = &Advice{"Scale", "set Scale to none for a plain cast"}

	DequantizeFirst     = &Advice{"Scale", "convert them to f32, f16 or bf16, or to a float8 type with a Scale other than none"}
	DequantizeOrRelabel = &Advice{"Scale", "convert them to f32, f16 or bf16, to a float8 type with a Scale other than none, or to e4m3fnuz without one"}

	OwnLoader  = &Advice{"Loader", "set Loader to custom if your loader takes each layer under its saved name, and check the plan"}
	DropLoader = &Advice{"Loader", "leave Loader empty"}

	KeepTensor    = &Advice{"Keep", "leave the tensor as it is with Keep"}
	KeepBoth      = &Advice{"Keep", "let Keep match both or neither"}
	KeepJoined    = &Advice{"Keep", "let Keep match all of them or none"}
	KeepExperts   = &Advice{"Keep", "let Keep match all experts of that layer or none"}
	KeepAllOrNone = &Advice{"Keep", "let Keep match all of its quantized weights or none"}
	CorrectKeep   = &Advice{"Keep", "correct it, or take it out of Keep"}

	OnlyBoth    = &Advice{"Only", "let Only match the weight, which takes its scales along"}
	CorrectOnly = &Advice{"Only", "correct it, or take it out of Only"}
	OnlyOthers  = &Advice{"Only", "pick the other tensors with Only"}
	PickModel   = &Advice{"Only", "open one of them, pick its tensors with Only, or write a folder"}

	OneShard      = &Advice{"MaxShardSize", "convert the folder to a folder, in which a large MaxShardSize gives one file of tensors"}
	DropShardSize = &Advice{"MaxShardSize", "leave MaxShardSize zero"}

	AllowLoss       = &Advice{"Overflow", "choose a wider type, leave the tensor as it is with Keep, or set Overflow to codec.Saturate"}
	WidenOrSaturate = &Advice{"Overflow", "choose a wider type, or set Overflow to codec.Saturate"}
	DropOverflow    = &Advice{"Overflow", "leave Overflow zero"}

	DropTypes       = &Advice{"Types", "leave Types empty"}
	CorrectTypes    = &Advice{"Types", "correct it, or take it out of Types"}
	OnlyGGUFOptions = &Advice{"To", "set only To or Quantization, Types, Keep and Overflow"}
	StartFromFloats = &Advice{"Keep", "start from the F16 or BF16 model, convert to f16 first, or leave the tensor as it is with Keep"}

	OneType   = &Advice{"All", "first give the whole model one type, with To and All"}
	DropAll   = &Advice{"All", "leave All unset"}
	DropTwins = &Advice{"CopyTwins", "leave CopyTwins unset"}

	NameByteType  = &Advice{"From", "name the type of each size of element in From, here one such as e4m3fn"}
	NameShortType = &Advice{"From", "name the type of each size of element in From, here one such as bf16"}
	OneTypeASize  = &Advice{"From", "name one type of each size in From"}
	DropFrom      = &Advice{"From", "take it out of From"}

	SayPlain   = &Advice{"Scheme", "get the scales or dequantize with the library that made it, or set Scheme to plain if the weights are not scaled"}
	SayLayout  = &Advice{"Scheme", "say which by setting Scheme to modelopt or comfy"}
	DropScheme = &Advice{"Scheme", "leave Scheme empty"}
)
