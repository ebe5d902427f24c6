id: conformance
description: The agent behaviour that the A2A conformance kit's scenarios ask for.
