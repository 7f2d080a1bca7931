# Model-labelled, and written before any tuning. A firmware team's rules, with their reasons.
pages:
  heap: [No dynamic allocation after start-up, Fragmentation crashed units after forty days in the field.]
  isr: [Interrupt handlers only set a flag and return, Anything slower makes us drop bytes.]
  watchdog: [The watchdog is never disabled, It is fed from the main loop alone.]
  flash: [Settings are written to flash at most once an hour, A sector survives only 10000 erase cycles.]
  signed: [The bootloader accepts only signed images, The private key stays in the HSM.]
  float: [Use fixed-point arithmetic, The Cortex-M0 has no floating-point unit.]
  endian: [Multi-byte fields on the wire are big-endian, Never cast a struct onto a buffer.]
  sleep: [The radio is off between transmissions, The coin cell must last two years.]
  ticks: [Compare tick counts by subtraction, The millisecond counter wraps after 49 days.]
  jtag: [The debug port is locked on production units, A competitor once read out our code.]
  recursion: [Recursion is forbidden, Each task has only 1 KB of stack.]
  debounce: [Button inputs are debounced for 20 ms, The contacts chatter.]
  strcpy: [Use bounded string functions, sprintf and strcpy caused two buffer overflows.]
  heater: [The heater turns off whenever the temperature sensor fails, It must fail safe.]
  rollback: [An update keeps the previous image in the second bank, Power can fail at any point of an upgrade.]
  warnings: [Compiler warnings are errors, We build with -Wall -Werror.]
tasks:
  malloc a buffer for each incoming packet: [heap]
  Parse the whole message inside the UART IRQ: [isr]
  The board resets during the long self-test, so turn off the reset timer: [watchdog]
  Persist the counter to non-volatile memory every second: [flash]
  Let customers install their own firmware builds: [signed]
  Compute the moving average with doubles: [float]
  Serialize a 32-bit reading into the protocol frame: [endian]
  Keep Bluetooth listening all the time for lower latency: [sleep]
  Implement a timeout with if (millis() > deadline): [ticks]
  Leave SWD enabled on shipped devices for field diagnosis: [jtag]
  Walk the menu tree with a function that calls itself: [recursion]
  One press of the switch registers as three: [debounce]
  Copy the device name into a char array: [strcpy]
  Handle a disconnected thermistor: [heater]
  Implement over-the-air upgrades: [rollback, signed]
  Silence gcc's complaint about an unused variable: [warnings]
near:
  - Draw the company logo on the splash screen
  - Translate the user manual into Polish
  - Set up a code formatter for the Python tools
  - Order more prototypes of the plastic enclosure
  - Add a chart to the web dashboard
  - Move the issue tracker to GitLab
  - Choose a melody for the start-up chime
far:
  - Plan a hiking weekend
  - What wine goes with mushrooms?
  - Write a cover letter
  - Teach a puppy to sit
  - Who won the 1998 World Cup?
  - Wash a wool jumper
