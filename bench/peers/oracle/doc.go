// Package oracle compares bufcast's results with those of other software: pixels
// with libyuv and PoCL, YUV frames with libyuv and ffmpeg, resizing with Pillow and
// ffmpeg, and tensors with OpenCV, torchvision and Pillow.
//
// An oracle that is missing fails its test. With -short, only libyuv and PoCL are asked.
package oracle
