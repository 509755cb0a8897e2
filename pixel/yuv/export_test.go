package yuv

// Tier lets tests choose the kernels.
var Tier = &tier
