package triage

import "strings"

// This file knows the code that Windows and its compilers put around a program's own.

func isMain(name string) bool {
	const mains vocabulary = " main wmain WinMain wWinMain "
	return mains.has(name)
}

// isWindowsFailing is as [isFailing]. Debuggers name some exports without their underscore.
func isWindowsFailing(name string) bool {
	const failing vocabulary = " wassert CxxThrowException invoke_watson invalid_parameter invalid_parameter_noinfo" +
		" invalid_parameter_noinfo_noreturn report_gsfailure report_rangecheckfailure purecall std_terminate RtlReportCriticalFailure "
	return failing.has(strings.TrimLeft(name, "_"))
}

// isExceptionDispatch recognises where Windows calls the handlers of an exception, as a
// signal's trampoline does. The next frame raised it.
func isExceptionDispatch(name string) bool {
	return name == "KiUserExceptionDispatcher" || name == "KiUserExceptionDispatch"
}

func isWindowsStartUp(name string) bool {
	const startUp vocabulary = " invoke_main __scrt_common_main __scrt_common_main_seh BaseThreadInitThunk RtlUserThreadStart" +
		" _RtlUserThreadStart __RtlUserThreadStart _callthreadstartex _threadstartex "
	return startUp.has(name) || strings.HasSuffix(name, "ainCRTStartup")
}

// isWindowsRuntime recognises Microsoft's and MinGW's libraries where they are linked into the program.
func isWindowsRuntime(name, file string) bool {
	const runtime vocabulary = " _chkstk __chkstk ___chkstk_ms _alloca_probe __security_check_cookie __C_specific_handler RaiseException" +
		" terminate _free_base _malloc_base _calloc_base _realloc_base _free_dbg _malloc_dbg _CrtDbgReport _CrtDbgReportW _initterm" +
		" common_assert common_assert_to_stderr common_assert_to_message_box memcpy_s memmove_s strcpy_s wcscpy_s "
	if runtime.has(name) && (name != "terminate" || file == "") || isExceptionDispatch(name) {
		return true
	}
	// The compiler makes these between a virtual call and a destructor.
	if hasAnySuffix(name, " deleting destructor}", "{vbase destructor}") {
		return true
	}
	return hasAnyPrefix(name, "__scrt_", "__acrt_", "__vcrt_", "__crt_", "__std_", "_RTC_", "__CxxFrameHandler", "__GSHandlerCheck", "_guard_", "__mingw_") ||
		containsAny(strings.ToLower(withSlashes(file)), "/vc/tools/msvc/", "/vctools/crt/", "minkernel/crts/", "/windows kits/", "/mingw-w64-crt/")
}

// isWindowsCRuntime takes a module's name in lower case, without its extension.
func isWindowsCRuntime(stem string) bool {
	const runtime vocabulary = " ntdll kernel32 kernelbase ucrtbase ucrtbased msvcrt msvcp_win wow64 wow64cpu verifier libwinpthread libgcc_s_seh libgcc_s_dw2 "
	unnumbered := strings.TrimRight(stem, digits+"_d")
	return runtime.has(stem) || unnumbered == "msvcr" || hasAnyPrefix(stem, "vcruntime", "msvcp", "clang_rt.", "clang_rt_", "api-ms-win-")
}

// isWindowsPlatform goes by the name alone only where no program would have it.
func isWindowsPlatform(stem, extension string) bool {
	const (
		unmistakable vocabulary = " user32 win32u gdi32 gdi32full advapi32 shell32 ole32 oleaut32 combase rpcrt4 ws2_32 mswsock comctl32" +
			" sechost shcore shlwapi uxtheme msctf crypt32 dbghelp d3d9 d3d11 d3d12 dxgi opengl32 "
		others vocabulary = " bcrypt winhttp wininet winmm clr coreclr "
	)
	return unmistakable.has(stem) || extension == ".dll" && others.has(stem)
}
