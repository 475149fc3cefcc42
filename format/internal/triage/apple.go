package triage

import "strings"

// isApplesProgram recognises a framework of macOS or iOS by its name in lower case. Older reports give its bundle's.
func isApplesProgram(name string) bool {
	const (
		base vocabulary = " corefoundation foundation cfnetwork coredata coreservices security iokit combine xctest xctestcore "
		ui   vocabulary = " appkit uikit uikitcore swiftui swiftuicore attributegraph hitoolbox graphicsservices frontboardservices" +
			" boardservices updatecycle coreautolayout quartzcore coregraphics coretext skylight metal webkit webcore javascriptcore "
	)
	return (base + ui).has(name) || strings.HasPrefix(name, "com.apple.")
}

// isInApplesSystem is the one case where a folder does tell, since nobody else can write to it.
func isInApplesSystem(object string) bool {
	return containsAny(object, "/System/Library/Frameworks/", "/System/Library/PrivateFrameworks/")
}

// isApplesFunction is for a report that is cut short before its list of images.
func isApplesFunction(name string) bool {
	return hasAnyPrefix(name, "objc_msgSend", "_objc_", "_dispatch_", "__CF", "CFRunLoop", "__exceptionPreprocess", "_pthread_", "_platform_") ||
		name == "_sigtramp" || name == "start_wqthread"
}

// asGlibcAssertion words Apple's "Assertion failed: (n > 0)" as glibc does, so that one bug has one signature.
func asGlibcAssertion(title string) string {
	source, found := strings.CutPrefix(title, "Assertion failed: (")
	if !found || !strings.HasSuffix(source, ")") {
		return title
	}
	return "Assertion `" + strings.TrimSuffix(source, ")") + "' failed"
}
