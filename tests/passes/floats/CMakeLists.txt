downshift_add_test(floats DRIVERS swiftshader lavapipe8)
