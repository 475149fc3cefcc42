// The library half of the sample program.
#pragma once

namespace cart {

// Called when a cart is rejected. Without one, the library writes through a null pointer.
using Complaint = void (*)(const char *reason);

int checkout(int total, Complaint complain);

}  // namespace cart
