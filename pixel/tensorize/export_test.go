package tensorize

// Tier lets tests choose the kernels.
var Tier = &tier
