package locate

import "testing"

func TestApplesObjects(t *testing.T) {
	for name, want := range map[string]bool{
		"/usr/lib/dyld": true, "/usr/lib/libobjc.A.dylib": true, "/usr/lib/system/libdispatch.dylib": true,
		"/System/Library/Frameworks/WebKit.framework/WebKit": true, "libsystem_c.dylib": true, "CoreFoundation": true,
		"libcart.dylib": false, "/usr/local/lib/libcart.dylib": false, "/usr/lib/shop/shop": false, "/opt/Foundation": false,
		"/System/Volumes/Data/Users/ann/shop": false, "/Applications/Shop.app/Contents/MacOS/Shop": false,
	} {
		if IsSystem(name) != want {
			t.Errorf("%s: system is %v", name, !want)
		}
	}
}
