package locate

import (
	"strings"

	"btfilt/internal/logpath"
)

// IsApples reports whether an object is a part of macOS or iOS, or of Xcode. Most of
// these are in no file at all, but only in dyld's shared cache.
func IsApples(name string) bool {
	folder, base := logpath.Split(name)
	if folder == "" {
		return isApplesByName(base)
	}
	// A program's path can be spelled through the volume that holds the user's files.
	if strings.HasPrefix(name, "/System/Volumes/Data/") {
		return false
	}
	return hasAnyPrefix(name, "/System/", "/usr/lib/system/", "/usr/lib/swift/", "/Library/Apple/", "/Library/Developer/") ||
		name == "/usr/lib/dyld" || strings.HasPrefix(name, "/usr/lib/") && strings.HasSuffix(base, ".dylib") ||
		strings.Contains(folder, ".simruntime/") || strings.Contains(folder, ".platform/Developer/") || strings.HasPrefix(base, "libsystem_")
}

// isApplesByName is for backtrace_symbols, which prints no folders.
func isApplesByName(name string) bool {
	switch name {
	case "dyld", "dyld_sim", "CoreFoundation", "Foundation", "AppKit", "UIKit", "UIKitCore", "SwiftUI", "SwiftUICore", "HIToolbox",
		"GraphicsServices", "FrontBoardServices", "BoardServices", "QuartzCore", "CoreGraphics", "CoreData", "CoreServices",
		"CFNetwork", "CoreAutoLayout", "Combine", "AttributeGraph", "IOKit", "Metal", "SkyLight", "XCTest", "XCTestCore":
		return true
	}
	return strings.HasPrefix(name, "com.apple.") || strings.HasSuffix(name, ".dylib") &&
		hasAnyPrefix(name, "libsystem_", "libSystem.", "libdyld.", "libdispatch.", "libobjc.", "libc++.", "libc++abi.", "libunwind.", "libxpc.", "libswift")
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
