package yuvfmt

var (
	bytes, words   = Depth{8, 0}, Depth{16, 0}
	low10, low12   = Depth{10, 0}, Depth{12, 0}
	high10, high12 = Depth{10, 6}, Depth{12, 4}

	s420, s422, s444 = Subsampling{1, 1}, Subsampling{1, 0}, Subsampling{0, 0}
)

// table is in the order of the constants of package yuv. ffmpeg's gray and
// gray16le are missing, since they name formats of package pixel.
var table = [...]Layout{
	{"nv12", bytes, s420, semiPlanar(1, U, V), false, "drm:NV12 v4l2:NV12 v4l2:NM12 v4l2:NV12M ffmpeg:nv12 libyuv:NV12 dxgi:NV12"},
	{"nv21", bytes, s420, semiPlanar(1, V, U), false, "drm:NV21 v4l2:NV21 v4l2:NM21 v4l2:NV21M ffmpeg:nv21 libyuv:NV21"},
	{"i420", bytes, s420, planar(1, U, V), false, "drm:YU12 drm:YUV420 v4l2:YU12 v4l2:YM12 v4l2:YUV420 v4l2:YUV420M ffmpeg:yuv420p libyuv:I420"},
	{"yv12", bytes, s420, planar(1, V, U), false, "drm:YV12 drm:YVU420 v4l2:YV12 v4l2:YM21 v4l2:YVU420 v4l2:YVU420M libyuv:YV12"},
	{"i422", bytes, s422, planar(1, U, V), false, "drm:YU16 drm:YUV422 v4l2:422P v4l2:YM16 v4l2:YUV422P v4l2:YUV422M ffmpeg:yuv422p libyuv:I422"},
	{"i444", bytes, s444, planar(1, U, V), false, "drm:YU24 drm:YUV444 v4l2:YM24 v4l2:YUV444M ffmpeg:yuv444p libyuv:I444"},
	{"yuyv", bytes, s422, packed(1, Y, U, Y, V), false, "drm:YUYV v4l2:YUYV ffmpeg:yuyv422 libyuv:YUY2 dxgi:YUY2"},
	{"uyvy", bytes, s422, packed(1, U, Y, V, Y), false, "drm:UYVY v4l2:UYVY ffmpeg:uyvy422 libyuv:UYVY"},
	{"p010", high10, s420, semiPlanar(2, U, V), false, "drm:P010 v4l2:P010 ffmpeg:p010le libyuv:P010 dxgi:P010"},
	{"ycbcr440", bytes, Subsampling{0, 1}, planar(1, U, V), true, ""},
	{"ycbcr411", bytes, Subsampling{2, 0}, planar(1, U, V), true, ""},
	{"ycbcr410", bytes, Subsampling{2, 1}, planar(1, U, V), true, ""},
	{"android420", bytes, s420, Arrangement{3, [3]Component{{0, 0, 1}, {1, 0, 2}, {2, 0, 2}}}, true, ""},
	{"i420p10", low10, s420, planar(2, U, V), false, "drm:S010 ffmpeg:yuv420p10le libyuv:I010"},
	{"i422p10", low10, s422, planar(2, U, V), false, "drm:S210 ffmpeg:yuv422p10le libyuv:I210"},
	{"i444p10", low10, s444, planar(2, U, V), false, "drm:S410 ffmpeg:yuv444p10le libyuv:I410"},
	{"i420p12", low12, s420, planar(2, U, V), false, "drm:S012 ffmpeg:yuv420p12le libyuv:I012"},
	{"i422p12", low12, s422, planar(2, U, V), false, "drm:S212 ffmpeg:yuv422p12le libyuv:I212"},
	{"i444p12", low12, s444, planar(2, U, V), false, "drm:S412 ffmpeg:yuv444p12le libyuv:I412"},
	{"i420p16", words, s420, planar(2, U, V), false, "drm:S016 ffmpeg:yuv420p16le"},
	{"i422p16", words, s422, planar(2, U, V), false, "drm:S216 ffmpeg:yuv422p16le"},
	{"i444p16", words, s444, planar(2, U, V), false, "drm:S416 ffmpeg:yuv444p16le"},
	{"nv16", bytes, s422, semiPlanar(1, U, V), false, "drm:NV16 v4l2:NV16 v4l2:NM16 v4l2:NV16M ffmpeg:nv16 libyuv:NV16 dxgi:P208"},
	{"nv24", bytes, s444, semiPlanar(1, U, V), false, "drm:NV24 v4l2:NV24 ffmpeg:nv24 libyuv:NV24"},
	{"p210", high10, s422, semiPlanar(2, U, V), false, "drm:P210 ffmpeg:p210le libyuv:P210"},
	{"p410", high10, s444, semiPlanar(2, U, V), false, "ffmpeg:p410le libyuv:P410"},
	{"p012", high12, s420, semiPlanar(2, U, V), false, "drm:P012 v4l2:P012 ffmpeg:p012le libyuv:P012"},
	{"p016", words, s420, semiPlanar(2, U, V), false, "drm:P016 ffmpeg:p016le libyuv:P016 dxgi:P016"},
	{"p216", words, s422, semiPlanar(2, U, V), false, "ffmpeg:p216le libyuv:P216"},
	{"p416", words, s444, semiPlanar(2, U, V), false, "ffmpeg:p416le libyuv:P416"},
	{"y210", high10, s422, packed(2, Y, U, Y, V), false, "drm:Y210 v4l2:Y210 ffmpeg:y210le dxgi:Y210"},
	{"gray8", bytes, s444, gray(1), false, "v4l2:GREY libyuv:I400"},
	{"gray10", low10, s444, gray(2), false, "v4l2:Y10 ffmpeg:gray10le"},
	{"gray12", low12, s444, gray(2), false, "v4l2:Y12 ffmpeg:gray12le"},
	{"gray16", words, s444, gray(2), false, "v4l2:Y16"},
}

// gray is one plane of luma. Here and below, size is the bytes of a sample.
func gray(size int) Arrangement { return Arrangement{1, [3]Component{Y: {0, 0, size}}} }

// planar is a plane of luma and one for each chroma.
func planar(size, first, second int) Arrangement {
	a := gray(size)
	a.Planes, a.Components[first], a.Components[second] = 3, Component{1, 0, size}, Component{2, 0, size}
	return a
}

// semiPlanar is a plane of luma and one with both chroma in turn.
func semiPlanar(size, first, second int) Arrangement {
	a := gray(size)
	a.Planes, a.Components[first], a.Components[second] = 2, Component{1, 0, 2 * size}, Component{1, size, 2 * size}
	return a
}

// packed is one plane, with the four samples of two pixels in the given order.
func packed(size int, order ...int) Arrangement {
	a := Arrangement{Planes: 1}
	for i, c := range order {
		a.Components[c] = Component{0, i * size, 4 * size}
		if c == Y {
			a.Components[c] = Component{0, i % 2 * size, 2 * size}
		}
	}
	return a
}
