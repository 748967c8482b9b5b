package recovery

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/checkout"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

const (
	maxScratchPlaces  = 5
	maxScratchEntries = 500
)

// inventory describes the temporary files and folders that a thread named, by
// metadata alone. It opens no file, follows no symlink and enters no subfolder.
func inventory(thread *checkout.Placed) []schemas.Scratch {
	var places []schemas.Scratch
	for _, named := range slices.Backward(thread.Timeline.Scratch) {
		path := filepath.FromSlash(named)
		info, err := os.Lstat(path)
		if err != nil || len(places) == maxScratchPlaces || isInside(thread.Checkout, path) {
			continue
		}
		if info.IsDir() {
			places = append(places, inventoryFolder(path))
		} else if info.Mode().IsRegular() {
			places = append(places, schemas.Scratch{Path: path, Bytes: info.Size(), ModifiedAt: schemas.Timestamp(info.ModTime())})
		}
	}
	return places
}

// imagesOf lists the pasted images, each with its path only if the file is still there.
func imagesOf(thread *checkout.Placed) []schemas.Image {
	var images []schemas.Image
	for _, pasted := range thread.Timeline.Images {
		image := schemas.Image{Ref: pasted.At.Ref()}
		if file := files.JoinPath(thread.Timeline.Launch, pasted.Path); pasted.Path != "" && checkout.OnThisMachine(file) {
			image.Path = filepath.FromSlash(file)
		}
		images = append(images, image)
	}
	return images
}

// isInside is for a checkout that itself lies in a temporary folder.
func isInside(place *checkout.Checkout, path string) bool {
	if place == nil {
		return false
	}
	_, inside := files.Within(place.Root, path)
	return inside
}

func inventoryFolder(path string) schemas.Scratch {
	place := schemas.Scratch{Path: path, Partial: true}
	folder, err := os.Open(path)
	if err != nil {
		return place
	}
	defer folder.Close()
	entries, _ := folder.Readdir(maxScratchEntries)
	place.Partial = len(entries) == maxScratchEntries
	var newest time.Time
	for _, entry := range entries {
		if entry.IsDir() {
			place.Partial = true
			continue
		}
		place.Files++
		place.Bytes += entry.Size()
		if entry.ModTime().After(newest) {
			newest = entry.ModTime()
		}
	}
	place.ModifiedAt = schemas.Timestamp(newest)
	return place
}
