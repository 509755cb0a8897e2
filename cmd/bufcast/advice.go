package main

import (
	"errors"
	"strings"

	"github.com/bufcast/bufcast/internal/advice"
)

// flagAdvice words the library's advice with flags in place of its options.
var flagAdvice = map[*advice.Advice]string{
	advice.Force: "pass --force to replace it",

	advice.ChooseType:   "name the type for the float tensors with --to",
	advice.DecodeBlocks: "pass --to f32, f16 or bf16",
	advice.LittleEndian: "give --to the little-endian type, or write npy",
	advice.ToE4M3FN:     "use --to e4m3fn, or convert the shards one by one",

	advice.TryFloat8:  "try --to e4m3fn with a --scale",
	advice.ForExperts: "use --to mxfp4 or int8, or pass --loader custom if only vLLM will load it",

	advice.ChooseScale: "pass --scale block (a scale for each 128×128 block), channel (for each row), tensor (one in all), " +
		"or none (a plain cast, which flushes small weights to zero)",
	advice.TryChannel: "try --scale channel",
	advice.TryBlock:   "try --scale block",
	advice.DropScale:  "leave out --scale",
	advice.PlainCast:  "use --scale none for a plain cast",

	advice.DequantizeFirst:     "convert them to f32, f16 or bf16, or to a float8 type with --scale block, channel or tensor",
	advice.DequantizeOrRelabel: "convert them to f32, f16 or bf16, to a float8 type with --scale block, channel or tensor, or to e4m3fnuz without --scale",

	advice.OwnLoader:  "pass --loader custom if your loader takes each layer under its saved name, and check the plan with --dry-run",
	advice.DropLoader: "leave out --loader",

	advice.KeepTensor:    "leave the tensor as it is with --keep",
	advice.KeepBoth:      "let --keep match both or neither",
	advice.KeepJoined:    "let --keep match all of them or none",
	advice.KeepExperts:   "let --keep match all experts of that layer or none",
	advice.KeepAllOrNone: "let --keep match all of its quantized weights or none",
	advice.CorrectKeep:   "correct this --keep, or leave it out",

	advice.OnlyBoth:    "let --only match the weight, which takes its scales along",
	advice.CorrectOnly: "correct this --only, or leave it out",
	advice.OnlyOthers:  "pick the other tensors with --only",
	advice.PickModel:   "name one of them as the input, pick its tensors with --only, or write a folder",

	advice.OneShard:      "convert the folder to a folder, in which a large --max-shard-size gives one file of tensors",
	advice.DropShardSize: "leave out --max-shard-size",

	advice.AllowLoss:       "choose a wider type, leave the tensor as it is with --keep, or pass --overflow saturate",
	advice.WidenOrSaturate: "choose a wider type, or pass --overflow saturate",
	advice.DropOverflow:    "leave out --overflow",

	advice.DropTypes:       "leave out --type",
	advice.CorrectTypes:    "correct this --type, or leave it out",
	advice.OnlyGGUFOptions: "pass only --to, --type, --keep and --overflow",
	advice.StartFromFloats: "start from the F16 or BF16 model, convert with --to f16 first, or leave the tensor as it is with --keep",

	advice.OneType:   "first give the whole model one type, with --to and --all",
	advice.DropAll:   "leave out --all",
	advice.DropTwins: "leave out --copy-twins",

	advice.NameByteType:  "to convert it, name the type of each size of element, here one such as --from e4m3fn",
	advice.NameShortType: "to convert it, name the type of each size of element, here one such as --from bf16",
	advice.OneTypeASize:  "give --from one type of each size",
	advice.DropFrom:      "leave it out of --from",

	advice.SayPlain:   "get the scales or dequantize with the library that made it, or pass --scheme plain if the weights are not scaled",
	advice.SayLayout:  "say which with --scheme modelopt or --scheme comfy",
	advice.DropScheme: "leave out --scheme",
}

// explain returns an error's message, with its advice in the command's words.
func explain(err error) string {
	message := err.Error()
	if a, ok := errors.AsType[*advice.Advice](err); ok {
		if at := strings.LastIndex(message, a.Error()); at >= 0 {
			return message[:at] + flagAdvice[a] + message[at+len(a.Error()):]
		}
	}
	return message
}
