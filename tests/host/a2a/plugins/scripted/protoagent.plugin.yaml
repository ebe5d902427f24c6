id: scripted
description: Text handlers that the A2A tests steer by what they say.
