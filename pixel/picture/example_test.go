package picture_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"log"

	"github.com/bufcast/bufcast/pixel/picture"
)

func ExampleDecode() {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 64, 48)), nil); err != nil {
		log.Fatal(err)
	}

	photo, err := picture.Decode(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(photo.Width, photo.Height, photo.Format)
	// Output: 64 48 rgba_unorm8
}
