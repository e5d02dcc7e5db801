// Hides the macros of common headers whose names pleat, Hana or Highway use. Each header that a
// program may include starts with this file, and ends with `restore_macros.inl`.

// X11
#pragma push_macro("Always")
#undef Always
#pragma push_macro("Bool")
#undef Bool
#pragma push_macro("Complex")
#undef Complex
#pragma push_macro("False")
#undef False
#pragma push_macro("None")
#undef None
#pragma push_macro("Status")
#undef Status
#pragma push_macro("Success")
#undef Success
#pragma push_macro("True")
#undef True
#pragma push_macro("index")
#undef index
#pragma push_macro("max")
#undef max
#pragma push_macro("min")
#undef min

// <complex.h>
#pragma push_macro("I")
#undef I

// <termios.h>
#pragma push_macro("B0")
#undef B0

// curses
#pragma push_macro("border")
#undef border
#pragma push_macro("box")
#undef box
#pragma push_macro("clear")
#undef clear
#pragma push_macro("columns")
#undef columns
#pragma push_macro("device_type")
#undef device_type
#pragma push_macro("erase")
#undef erase
#pragma push_macro("lines")
#undef lines
#pragma push_macro("move")
#undef move

// <sys/sysmacros.h>
#pragma push_macro("major")
#undef major
#pragma push_macro("minor")
#undef minor

// Qt
#pragma push_macro("emit")
#undef emit
#pragma push_macro("signals")
#undef signals
#pragma push_macro("slots")
#undef slots
