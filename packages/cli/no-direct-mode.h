/* In its direct mode ccache reuses an object without running any part of the compiler, so it cannot see a configuration
   or a plugin that was not there before. Preprocessed output names this file, and __TIME__ here turns that mode off. */
