//! The C++ test frameworks, and what the runtime needs of each to add a listener to it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Framework {
    GoogleTest,
    Catch2,
    Catch3,
    Doctest,
}

impl Framework {
    pub const ALL: [Self; 4] = [Self::GoogleTest, Self::Catch2, Self::Catch3, Self::Doctest];

    /// A module hands the runtime a table of their addresses, with 0 for any that the program
    /// lacks. The first leads to the list of listeners, and the second is a listener's `type_info`.
    pub const fn symbols(self) -> &'static [&'static str] {
        match self {
            Self::GoogleTest => &[
                "_ZN7testing8UnitTest11GetInstanceEv",
                "_ZTIN7testing17TestEventListenerE",
                "_ZN7testing8UnitTest9listenersEv",
                "_ZN7testing18TestEventListeners6AppendEPNS_17TestEventListenerE",
                "_ZNK7testing9TestSuite17test_to_run_countEv",
            ],
            Self::Catch2 => &[
                "_ZN5Catch21getMutableRegistryHubEv",
                "_ZTIN5Catch18IStreamingReporterE",
                "_ZTIN5Catch16IReporterFactoryE",
                "_ZNK5Catch12TestCaseInfo14expectedToFailEv",
                "_ZTVN5Catch13TestCaseStatsE",
            ],
            Self::Catch3 => &[
                "_ZN5Catch21getMutableRegistryHubEv",
                "_ZTIN5Catch14IEventListenerE",
                "_ZTIN5Catch20EventListenerFactoryE",
                "_ZNK5Catch12TestCaseInfo14expectedToFailEv",
            ],
            Self::Doctest => &[
                "_ZN7doctest6detail20registerReporterImplEPKciPFPNS_9IReporterERKNS_14ContextOptionsEEb",
                "_ZTIN7doctest9IReporterE",
            ],
        }
    }
}

/// The size of a `std::string`, which also tells its layout.
pub mod string_size {
    pub const LIBSTDCXX: usize = 32;
    pub const LIBCXX: usize = 24;
    /// With `_GLIBCXX_USE_CXX11_ABI=0`.
    pub const OLD_LIBSTDCXX: usize = 8;
}
